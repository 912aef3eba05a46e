-- The native binding of tfjs-node numbers tensors with a signed 32-bit counter, and the front end
-- never deletes a tensor whose id is negative. At 484 ids an epoch, that begins in epoch 4,436,949.
return soak.scenario {
  about = "Tensor ids wrap at 2^31, and nothing is freed afterwards",
  source = "tensorflow/tfjs#8326",
  cause = "confirmed",
  epochs = 5e6,
  max_memory = "1GiB",
  options = {
    units = { 100, "width of each layer" },
    ids_per_epoch = { 484, "ids that an epoch uses up, as upstream; this engine itself needs 20" },
    first_id = { 0, "where the id counter starts" },
    log_every = { 1e5, "epochs between lines of loss" },
  },
  quick = { epochs = 32000, set = { first_id = 2 ^ 31 - 484 * 20000, log_every = 1e4 } },
  variants = {
    { name = "leaky", about = "32-bit ids, and negative ids are never freed",
      expect = "growth", faults = { "narrow-ids", "skip-negative-ids" } },
    { name = "fixed", about = "64-bit ids", expect = "stable" },
  },
  setup = function(o)
    nn.advance_ids(o.first_id)
    local model = nn.sequential { nn.dense(o.units), nn.dense(o.units), nn.dense(o.units) }
    model:compile { optimizer = nn.adam(0.005, 0.9, 0.999), loss = "mae" }
    return { o = o, model = model, x = nn.uniform(50, o.units), y = nn.uniform(50, o.units) }
  end,
  epoch = function(s, epoch)
    local loss = s.model:fit(s.x, s.y, 32)
    nn.advance_ids(s.o.first_id + epoch * s.o.ids_per_epoch)
    if epoch % s.o.log_every == 0 then print(("epoch %d: loss %.6f"):format(epoch, loss)) end
    return loss
  end,
}
