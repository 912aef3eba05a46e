-- TensorFlow's GPU allocator belongs to the process and never returns a region, so closing a
-- session frees nothing. That is retention, not growth: having a teardown asks for that check.
return soak.scenario {
  about = "Device memory is still held after the session is closed",
  source = "tensorflow/tensorflow#36627",
  cause = "confirmed",
  epochs = 1000,
  max_memory = "2GiB",
  options = {
    rows = { 3000, "rows of input; 3,000 make the pool about the report's 135 MiB" },
    features = { 10000, "columns of input" },
    pause = { 0.01, "seconds between requests, as in the report's web server" },
    capacity = { "1GiB", "the device's memory" },
    release = { false, "whether closing the session releases its pool and resets the device" },
  },
  quick = { epochs = 300, set = { rows = 600 } },
  -- cuBLAS keeps host memory for each kernel that it has ever loaded, even after a device reset.
  cuda = { ignore = { "rss", "private", "commit", "shared", "fds", "maps" } },
  variants = {
    { name = "process-pool", about = "the pool outlives the session", expect = "retained" },
    { name = "release-on-close", about = "the session owns its pool", expect = "stable",
      set = { release = true } },
    { name = "child-process", about = "the session runs in a child process", expect = "stable",
      isolate = true },
  },
  setup = function(o)
    nn.set_capacity(o.capacity)
    local session = nn.session { allocator = "best-fit", pool = not o.release and "process" or nil }
    local model = nn.sequential { nn.dense(16, "relu"), nn.dense(1) }:compile { optimizer = nn.sgd(1e-5) }
    return { o = o, session = session, model = model,
             x = nn.uniform(o.rows, o.features), y = nn.uniform(o.rows, 1) }
  end,
  epoch = function(s)
    soak.sleep(s.o.pause)
    return s.model:fit(s.x, s.y, 512)
  end,
  teardown = function(s)
    s.session:close()
    if s.o.release then nn.reset_device() end -- on a GPU, the context holds memory too
  end,
}
