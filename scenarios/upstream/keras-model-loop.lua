-- Each time that a training step is traced, Keras's optimizer registers a custom gradient, whose
-- closure keeps the step's whole graph. clear_session does not empty TensorFlow's registry of them.
return soak.scenario {
  about = "Each model's graph outlives clear_session",
  source = "tensorflow/tensorflow#48545",
  requires = { "micromamba" },
  options = {
    release = { "2.19.1", "the release of TensorFlow" },
    keras = { "3.15.1", "the release of Keras" },
  },
  prepare = [[./install python=3.12 "keras==$SOAK_OPTION_KERAS" "tensorflow=$SOAK_OPTION_RELEASE=cpu*"]],
  command = { "{work}/packages/bin/python", "keras-model-loop/models.py" },
  env = { KERAS_BACKEND = "tensorflow", TF_CPP_MIN_LOG_LEVEL = "2" },
  step_regex = [[^model (\d+)]],
  sites = true,
  -- With either remedy memory still creeps by some KiB a model, and the live heap swings by a model.
  tolerance = "1MiB/step",
  max_memory = "3GiB",
  duration = "3m",
  extend = "10m", -- a verdict takes a number of models, and a busy machine builds few in that time
  quick = { duration = "90s" },
  variants = {
    { name = "rebuilt", about = "a new model each time", expect = "growth", args = { "rebuild" } },
    { name = "unregistered", about = "the same, and its gradients leave the registry",
      expect = "stable", args = { "unregister" } },
    { name = "reused", about = "one model, with new weights each time", expect = "stable",
      args = { "reuse" } },
  },
}
