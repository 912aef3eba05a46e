-- An LSTM is fed batch after batch, and its state is carried from each to the next. The state was
-- computed from the one before, so its graph holds the whole history. As in the report, nothing
-- calls backward.
local function advance(s)
  local _, state = s.model:forward(nn.uniform(s.o.rows, s.o.length, 8), s.state)
  if s.o.detaches then
    for i, tensor in ipairs(state) do state[i] = tensor:detach() end
  end
  return state
end

return soak.scenario {
  about = "An LSTM's carried state keeps its history",
  source = "pytorch/pytorch#2198",
  cause = "confirmed",
  epochs = 10000, -- one batch each
  max_memory = "4GiB",
  options = {
    units = { 32, "size of each layer's state" },
    rows = { 16, "sequences in a batch" },
    length = { 3, "time steps in a batch" },
    detaches = { false, "whether the state is detached after each batch" },
    pause = { 0.001, "seconds that a batch takes to load" },
  },
  quick = { epochs = 2500, max_memory = "1GiB" },
  variants = {
    { name = "leaky", about = "the state is passed on as it is", expect = "growth" },
    { name = "fixed", about = "the state is detached first", expect = "stable", set = { detaches = true } },
  },
  setup = function(o)
    return { o = o, model = nn.sequential { nn.lstm(o.units), nn.lstm(o.units) } }
  end,
  epoch = function(s)
    soak.sleep(s.o.pause)
    local state = nn.tidy(advance, s)
    nn.dispose(s.state)
    s.state = state
  end,
}
