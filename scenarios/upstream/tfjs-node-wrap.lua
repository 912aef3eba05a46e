-- The binding numbers tensors with a signed 32-bit counter, and the front end never deletes a tensor
-- whose id is negative. No release mends that, so the last variant widens the ids in the binding's source.
local SHORT_OF_WRAP = 2 ^ 31 - 484 * 500 -- by 500 epochs

return soak.scenario {
  about = "Tensor ids wrap at 2^31, on the real tfjs-node",
  source = "tensorflow/tfjs#8326",
  cause = "confirmed",
  requires = { "micromamba", "c++", "node", "npm" },
  options = {
    release = { "4.22.0", "the release of tfjs-node" },
    first_id = { 0, "where the binding's id counter starts" },
    id_bits = { 32, "the width of its ids: 32 or 64" },
  },
  prepare = [[tfjs-node/build "$SOAK_OPTION_FIRST_ID" "$SOAK_OPTION_ID_BITS"]],
  command = { "node", "tfjs-node-wrap/fit.cjs" },
  env = { NODE_PATH = "{work}/packages/node_modules" },
  tolerance = { live_heap_bytes = "100KiB/s" }, -- V8 is still compiling after a minute on a busy machine
  max_memory = "2GiB",
  duration = "90s",
  quick = { duration = "1m" },
  variants = {
    { name = "released", about = "as in the report; the wrap is foretold", expect = "stable",
      duration = "1m" },
    { name = "wrapping", about = "the counter starts just short of the wrap", expect = "growth",
      set = { first_id = SHORT_OF_WRAP }, args = { "5" }, step_regex = [[^epoch (\d+)]] },
    { name = "mended", about = "the same, with 64-bit ids", expect = "stable",
      set = { first_id = SHORT_OF_WRAP, id_bits = 64 }, args = { "5" }, step_regex = [[^epoch (\d+)]] },
  },
}
