-- Resident memory crept upward while this loop ran, under a flat JavaScript heap. The cause is
-- unknown upstream; the leaky variant models it as a small record left behind by each view.
local function churn(o)
  nn.uniform(1, o.steps * o.features):reshape(1, o.steps, o.features)
end

return soak.scenario {
  about = "Millions of tidy scopes, each with one tensor and a reshaped view of it",
  source = "tensorflow/tfjs#8570",
  cause = "model",
  epochs = 5e6,
  max_memory = "1GiB",
  options = {
    steps = { 150, "second axis of the view" },
    features = { 10, "third axis of the view" },
    log_every = { 1e5, "iterations between lines of memory figures" },
  },
  quick = { epochs = 2e6, set = { log_every = 1e6 } },
  variants = {
    { name = "leaky", about = "each view leaves its record behind",
      expect = "growth", faults = { "keep-view-records" } },
    { name = "fixed", about = "the record goes with the view", expect = "stable" },
  },
  epoch = function(o, iteration)
    nn.tidy(churn, o)
    if iteration % o.log_every == 0 then
      local memory = nn.memory()
      print(("iteration %d: %d tensors, %d bytes"):format(iteration, memory.tensors, memory.in_use_bytes))
    end
  end,
}
