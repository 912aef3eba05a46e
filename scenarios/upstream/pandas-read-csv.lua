-- The C parser loses a few small blocks in each call, and they pin the far larger free space around them.
return soak.scenario {
  about = "read_csv loses small blocks, which fragment the heap",
  source = "pandas-dev/pandas#57039",
  cause = "confirmed",
  requires = { "micromamba" },
  options = { release = { "2.2.0", "the release of pandas" } },
  prepare = [[./install python==3.12.7 numpy==1.26.4 "pandas==$SOAK_OPTION_RELEASE"]],
  command = { "{work}/packages/bin/python", "pandas-read-csv/weather.py" },
  step_regex = [[^table (\d+)]],
  sites = true,
  tolerance = "1KiB/step", -- 2.2.1 still grows by about 140 bytes a call
  max_memory = "1GiB",
  duration = "30s",
  quick = { duration = "15s" },
  variants = {
    { name = "leaky", about = "pandas 2.2.0", expect = "growth" },
    { name = "fixed", about = "pandas 2.2.1", expect = "stable", set = { release = "2.2.1" } },
  },
}
