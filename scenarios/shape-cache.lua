-- A library prepares a plan, with buffers, for each shape of input that it meets, and keeps it for
-- the next input of that shape. Pictures come in every size, so few plans are ever used again.
local function new_plan(height, width)
  return { scratch = nn.zeros(height, width), kernel = nn.uniform(width, 16) }
end

local function drop_least_recent(s)
  local oldest
  for shape, plan in pairs(s.plans) do
    if not oldest or plan.used < s.plans[oldest].used then oldest = shape end
  end
  nn.dispose(s.plans[oldest])
  s.plans[oldest], s.count = nil, s.count - 1
end

local function plan_for(s, height, width, now)
  local shape = height * 1000 + width
  if not s.plans[shape] then
    if s.count == s.o.capacity then drop_least_recent(s) end
    s.plans[shape], s.count = new_plan(height, width), s.count + 1
  end
  s.plans[shape].used = now
  return s.plans[shape]
end

local function infer(plan, height, width)
  return (nn.uniform(height, width) + plan.scratch):matmul(plan.kernel):relu():mean():item()
end

return soak.scenario {
  about = "A plan is kept for each shape of input",
  source = "tensorflow/tensorflow#23455",
  cause = "confirmed",
  epochs = 10000, -- one picture each
  max_memory = "4GiB",
  options = {
    capacity = { -1, "plans that the cache keeps, or -1 for all" },
    pause = { 0.001, "seconds that a picture takes to load" },
  },
  -- So short a run ends while malloc's heap still settles around the changing sizes. The tolerance
  -- is a quarter of the leak.
  quick = { epochs = 2500, max_memory = "1GiB", tolerance = "30KiB/step" },
  variants = {
    { name = "leaky", about = "every plan is kept", expect = "growth" },
    { name = "fixed", about = "the 16 that were used last are kept", expect = "stable",
      set = { capacity = 16 } },
  },
  setup = function(o) return { o = o, plans = {}, count = 0 } end,
  epoch = function(s, now)
    soak.sleep(s.o.pause)
    local height, width = math.random(32, 320), math.random(32, 320)
    nn.tidy(infer, plan_for(s, height, width, now), height, width)
  end,
}
