-- A training loop adds each batch's loss to a running total, only to print its mean. The loss is a
-- tensor, so the total is a node whose graph reaches back to every batch.
local function train(s)
  local loss = nn.cross_entropy(s.model:forward(s.x), s.labels)
  loss:backward()
  s.optimizer:step(s.model)
  return s.total + (s.o.detaches and loss:detach() or loss), loss:item()
end

return soak.scenario {
  about = "A summed loss keeps the graph of every batch",
  source = "jostmey/NakedAttention#1",
  cause = "confirmed",
  epochs = 30000, -- one batch each
  max_memory = "4GiB",
  options = {
    units = { 64, "width of the hidden layer" },
    detaches = { false, "whether the loss is detached before it is added" },
    pause = { 0.0004, "seconds that a batch takes to load" },
  },
  quick = { epochs = 5000, max_memory = "1GiB" },
  variants = {
    { name = "leaky", about = "total = total + loss", expect = "growth" },
    { name = "fixed", about = "total = total + loss:detach()", expect = "stable", set = { detaches = true } },
  },
  setup = function(o)
    local rows, classes, labels = 32, 10, {}
    for row = 1, rows do labels[row] = math.random(classes) end
    return {
      model = nn.sequential { nn.dense(o.units, "relu"), nn.dropout(0.1), nn.dense(classes) },
      optimizer = nn.adam(), x = nn.uniform(rows, 784), labels = nn.tensor(labels, rows),
      total = nn.zeros(1, 1), o = o,
    }
  end,
  epoch = function(s, batches)
    soak.sleep(s.o.pause)
    local total, loss = nn.tidy(train, s)
    s.total:dispose()
    s.total = total
    if batches % 10000 == 0 then print(("mean loss %.4f"):format(total:item() / batches)) end
    return loss
  end,
}
