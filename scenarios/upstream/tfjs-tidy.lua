-- The report is open and its cause unknown, so there is no fixed release to compare with. On Linux its
-- loop is stable. Without tidy the library's count of tensors grows, and on tfjs-node its memory too.
local NATIVE = { package = "@tensorflow/tfjs-node" }
local BUILDERS = { "micromamba", "c++" }

local variants = {
  { name = "reported", about = "as in the report", expect = "stable", extend = "8m" },
  { name = "untidy", about = "a control: the same without tidy", expect = "growth",
    args = { "untidy" }, duration = "25s", extend = "2m" },
}

local native_variants = {
  { name = "native", about = "as in the report, on tfjs-node", expect = "stable",
    set = NATIVE, requires = BUILDERS, prepare = "tfjs-node/build", extend = "8m" },
  { name = "native-untidy", about = "a control: the same without tidy", expect = "growth",
    set = NATIVE, requires = BUILDERS, prepare = "tfjs-node/build",
    args = { "untidy" }, max_memory = "3GiB" },
  -- Bun's probe runs on a timer, which this loop never lets fire. So the loop's own count is read.
  { name = "bun", about = "on tfjs-node under Bun, whose heap is not read", expect = "inconclusive",
    set = NATIVE, requires = BUILDERS,
    prepare = [[tfjs-node/build &&
      SOAK_WORK=$SOAK_WORK/bun node npm/install.cjs @oven/bun-linux-x64 "$SOAK_OPTION_BUN"]],
    command = { "{work}/bun/packages/node_modules/@oven/bun-linux-x64/bin/bun", "tfjs-tidy/loop.cjs" },
    pattern = [[numTensors (?<tensors>\d+)]], tolerance = { tensors = "0.001/step" } },
}

-- The binding's build script is for Linux.
local is_windows = package.config:sub(1, 1) == "\\"
if not is_windows then table.move(native_variants, 1, #native_variants, #variants + 1, variants) end

return soak.scenario {
  about = "The reported loop of tidy and reshape, on the real library",
  source = "tensorflow/tfjs#8570",
  requires = { "node", "npm" },
  options = {
    release = { "4.22.0", "the release of TensorFlow.js" },
    package = { "@tensorflow/tfjs", "the package that the loop loads" },
    bun = { "1.5.0", "the release of Bun" },
  },
  prepare = { "node", "npm/install.cjs", "@tensorflow/tfjs" },
  command = { "node", "tfjs-tidy/loop.cjs" },
  env = { NODE_PATH = "{work}/packages/node_modules" },
  step_regex = [[^iteration (\d+)]],
  sites = true,
  max_memory = "1GiB",
  duration = "1m",
  quick = { duration = "25s" },
  variants = variants,
}
