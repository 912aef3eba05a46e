-- Texts are sorted by length before they are encoded, so each batch is a little larger than the
-- last. A caching pool cannot join its regions: each new size needs a new one, and the old ones
-- stay, free but too small. Between batches, no tensor is alive.
local function encode(rows, length)
  return nn.uniform(rows, length, 384):mean(2):sum():item()
end

return soak.scenario {
  about = "Batches of changing size fragment a caching pool",
  source = "rapidsai/crossfit#18",
  cause = "confirmed",
  epochs = 2000, -- one batch each
  max_memory = "4GiB",
  options = {
    rows = { 128, "texts in a batch" },
    longest = { 512, "tokens in the longest text" },
    longest_first = { false, "whether the longest texts come first" },
    pause = { 0.003, "seconds that a batch takes to load" },
  },
  quick = { epochs = 600, max_memory = "2GiB", set = { longest = 256 } },
  variants = {
    { name = "leaky", about = "the shortest texts come first", expect = "growth" },
    { name = "fixed", about = "the longest come first, and their region serves the rest",
      expect = "stable", set = { longest_first = true } },
  },
  setup = function() nn.session { allocator = "caching" } end,
  epoch = function(o, batch)
    soak.sleep(o.pause)
    local place = o.longest_first and o.epochs + 1 - batch or batch
    nn.tidy(encode, o.rows, math.ceil(o.longest * place / o.epochs))
  end,
}
