-- A small LSTM grew with every epoch. Its author had three suspicions, and each is a variant. The
-- first is the cause. The task is to recall the first number of a sequence at its end.
return soak.scenario {
  about = "An LSTM's counted autodiff graph outlives its epoch",
  source = "ANSHAM1/LSTMiniNet",
  cause = "confirmed",
  epochs = 20000,
  max_memory = "4GiB",
  options = {
    units = { 32, "size of the hidden state" },
    length = { 10, "time steps in a sequence" },
    rows = { 32, "sequences, all in one batch" },
    pause = { 0, "seconds between epochs" },
  },
  -- Without the pause, the leaks reach this ceiling in a second: too soon for a busy machine to sample.
  quick = { epochs = 1500, max_memory = "1GiB", set = { pause = 0.003 } },
  variants = {
    { name = "cycle", about = "each node's backward closure holds the node itself",
      expect = "growth", faults = { "closure-cycle" } },
    { name = "unreset-gradients", about = "gradients are summed without a reset: a worse loss, no leak",
      expect = "stable", faults = { "never-reset-gradients" } },
    { name = "kept-intermediates", about = "intermediate gradient matrices are never destroyed",
      expect = "growth", faults = { "keep-intermediates" } },
    { name = "fixed", about = "the closure does not own its node", expect = "stable" },
  },
  setup = function(o)
    local numbers, firsts = {}, {}
    for i = 1, o.rows * o.length do numbers[i] = math.random() end
    for row = 1, o.rows do firsts[row] = numbers[(row - 1) * o.length + 1] end
    local model = nn.sequential { nn.lstm(o.units), nn.dense(1) }
    model:compile { optimizer = nn.adam(0.005), loss = "mse" }
    return { o = o, model = model,
             x = nn.tensor(numbers, o.rows, o.length, 1), y = nn.tensor(firsts, o.rows, 1) }
  end,
  epoch = function(s, epoch)
    soak.sleep(s.o.pause)
    local loss = s.model:fit(s.x, s.y, s.o.rows)
    if epoch == 1 then soak.note("graph_bytes", s.model:graph_bytes()) end
    return loss
  end,
}
