-- Loads a scenario, checks it, and then describes or runs it. Returns the worker's exit code.
local native, mode = ...
local fail = native.fail

local AMOUNT, LIST = "number or string", "string or table"
local SHARED_FIELDS = {
  about = "string", expect = "string", expect_ended = "string", epochs = AMOUNT,
  warmup = AMOUNT, tolerance = LIST, ignore = LIST, budget = LIST, env = "table",
  directory = "string", prepare = LIST, requires = LIST,
}
local CONTROL_TYPES = {
  TIME = AMOUNT, SIZE = AMOUNT, SIGN = AMOUNT, SWITCH = "boolean",
  LINE = "string", REGEX = "string", GROUPS = LIST,
}
for name, kind in pairs(native.controls) do SHARED_FIELDS[name] = CONTROL_TYPES[kind] end

local function with_shared(fields)
  for name, types in pairs(SHARED_FIELDS) do fields[name] = types end
  return fields
end

local SCENARIO_FIELDS = with_shared {
  source = "string", cause = "string", options = "table", quick = "table", variants = "table",
  command = "table", cuda = "table",
  setup = "function", epoch = "function", teardown = "function",
}
local VARIANT_FIELDS = with_shared {
  name = "string", faults = "table", set = "table", command = "table", args = "table", isolate = "boolean",
}
local QUICK_FIELDS = with_shared { set = "table" }

local function text_of(value)
  if type(value) == "table" or type(value) == "function" then
    fail("a %s stands where a number, a string or a boolean belongs", type(value))
  end
  return tostring(type(value) == "number" and math.tointeger(value) or value)
end

local function texts_of(values)
  local texts = {}
  for key, value in pairs(type(values) == "table" and values or { values }) do
    texts[key] = text_of(value)
  end
  return texts
end

-- A layer is the scenario itself, a variant, or its `cuda` or `quick` table: each may override the last.
local function describe_layer(layer, option_names)
  local described = {}
  for name, types in pairs(SHARED_FIELDS) do
    if layer[name] ~= nil then
      described[name] = (types:find("table") and texts_of or text_of)(layer[name])
    end
  end
  if type(layer.prepare) == "string" then described.prepare = layer.prepare end -- a shell line
  local rates = described.tolerance or {}
  for _, series in ipairs(native.keys(rates)) do
    if rates[series] then rates[#rates + 1], rates[series] = series .. "=" .. rates[series], nil end
  end
  for name in pairs(layer.set or {}) do native.choose("option", name, option_names) end
  for _, fault in ipairs(layer.faults or {}) do native.choose("fault", fault, native.faults) end
  for _, name in ipairs { "set", "faults", "args", "command" } do
    described[name] = layer[name] and texts_of(layer[name])
  end
  described.name, described.source, described.cause = layer.name, layer.source, layer.cause
  return described
end

local function describe_option(name, option)
  if type(option) ~= "table" or option[1] == nil or type(option[2]) ~= "string" then
    fail("write the option as: %s = { default, \"what it means\" }", name)
  end
  return { name = name, default = text_of(option[1]), about = option[2], type = type(option[1]) }
end

-- A scenario either runs hooks on the engine or starts a command, and each has fields of its own.
local function check_kind(scenario, variant)
  local misplaced = scenario.epoch and { "directory", "args" } or { "setup", "teardown", "faults", "isolate" }
  for _, name in ipairs(misplaced) do
    if scenario[name] or variant[name] then
      fail(scenario.epoch and "'%s' needs a 'command'"
        or "'%s' needs an 'epoch' function. A command does its own setup and teardown, or has 'prepare'",
        name)
    end
  end
end

local function describe(scenario)
  native.check_fields("scenario", scenario, SCENARIO_FIELDS)
  native.check_fields("quick", scenario.quick, QUICK_FIELDS)
  native.check_fields("cuda", scenario.cuda or {}, QUICK_FIELDS)
  local names = native.keys(scenario.options)
  local described = describe_layer(scenario, names)
  described.quick = describe_layer(scenario.quick, names)
  described.cuda = scenario.cuda and describe_layer(scenario.cuda, names)
  described.has_teardown = scenario.teardown ~= nil
  described.options, described.variants = {}, {}
  for position, name in ipairs(names) do
    described.options[position] = describe_option(name, scenario.options[name])
  end
  local seen = {}
  for position, variant in ipairs(scenario.variants) do
    native.check_fields("variant", variant, VARIANT_FIELDS)
    if not variant.name then fail("variant %d needs a name", position) end
    if seen[variant.name] then fail("two variants are called '%s'", variant.name) end
    seen[variant.name] = true
    if (scenario.epoch == nil) == (#(scenario.command or {}) + #(variant.command or {}) == 0) then
      fail("a scenario needs either an 'epoch' function or a 'command'")
    end
    check_kind(scenario, variant)
    described.variants[position] = describe_layer(variant, names)
  end
  if #described.variants == 0 then fail("'variants' is a list: { { name = \"leaky\" } }") end
  return described
end

local descriptions = {}

function soak.scenario(scenario)
  if type(scenario) ~= "table" then fail("soak.scenario takes a table") end
  scenario.options = scenario.options or {}
  scenario.quick = scenario.quick or {}
  scenario.variants = scenario.variants or { { name = "default" } }
  descriptions[scenario] = describe(scenario)
  return scenario
end

-- `return soak.scenario {...}` is a tail call, which would erase the script's line from errors.
local function locate(path, message)
  message = tostring(message)
  if message:find("^[^\n]*:%d+:") then return message end
  local word, number, fallback = message:match("'([^']+)'"), 0, nil
  local pattern = word and "%f[%w_]" .. word:gsub("%p", "%%%0") .. "%f[^%w_]"
  for line in io.lines(path) do
    number = number + 1
    if pattern and not line:find("^%s*%-%-") and line:find(pattern) then
      return ("%s:%d: %s"):format(path, number, message)
    end
    fallback = fallback or line:find("soak.scenario", 1, true) and number
  end
  return ("%s:%d: %s"):format(path, fallback or 1, message)
end

-- Windows PowerShell's > and Notepad's "Unicode" write UTF-16.
local function is_utf16(path)
  local file <close> = io.open(path, "rb")
  local mark = file and file:read(2)
  return mark == "\xff\xfe" or mark == "\xfe\xff"
end

local function load_scenario(path)
  local chunk, problem = loadfile(path, "t")
  if not chunk and is_utf16(path) then error(path .. " is in UTF-16. Save it as UTF-8.", 0) end
  if not chunk then error(problem, 0) end
  local ok, scenario = xpcall(chunk, native.at_script_line)
  if not ok then error(locate(path, scenario), 0) end
  if not descriptions[scenario] then error(path .. " must end with: return soak.scenario { ... }", 0) end
  return scenario
end

local function read_options(scenario, words)
  local options = {}
  for name, option in pairs(scenario.options) do options[name] = option[1] end
  for _, word in ipairs(words) do
    local name, value = word:match("^([^=]*)=(.*)$")
    if name == "epochs" or type(options[name]) == "number" then
      value = tonumber(value)
      value = math.tointeger(value) or value
    elseif type(options[name]) == "boolean" then
      value = value == "true"
    end
    options[name] = value
  end
  return options
end

-- CUDA starts piecemeal, and commits host memory as it does: a context, a pool, and each of cuBLAS's
-- kernels at its first use. That is over after one epoch, and the harness judges from the baseline on.
local function with_late_baseline(hook)
  return function(state, epoch)
    local loss = hook(state, epoch)
    if epoch == 1 then native.phase("baseline") end
    return loss
  end
end

local function train(scenario, options, epochs)
  native.open_device()
  local state = options
  if scenario.setup then state = scenario.setup(options) or options end
  local hook = scenario.epoch
  if nn.device ~= "cpu" and not scenario.teardown then hook = with_late_baseline(hook) end
  local seconds = scenario.teardown and tonumber(os.getenv("SOAK_DURATION") or "")
  native.loop(hook, state, epochs, seconds, native.at_script_line)
  if scenario.teardown then scenario.teardown(state) end
end

-- Returns the exit code.
local function attempt(scenario, options, epochs)
  local ok, problem = xpcall(train, native.at_script_line, scenario, options, epochs)
  if ok then return 0 end
  io.stderr:write(tostring(problem), "\n")
  if native.refusal_in(problem) then
    soak.note("out_of_memory", native.refusal_in(problem))
    native.phase("out-of-memory")
  end
  return 1
end

local function mark_baseline(isolate)
  if not isolate then -- what its libraries keep once they have been loaded is not the scenario's
    native.open_device()
    native.reset_device()
  end
  native.phase("baseline")
end

local function run(seed, path, variant_name, epochs, ...)
  math.randomseed(math.tointeger(seed))
  local scenario = load_scenario(path)
  local variant = {}
  for _, each in ipairs(scenario.variants) do
    if each.name == variant_name then variant = each end
  end
  for _, fault in ipairs(variant.faults or {}) do
    native.set_fault(native.choose("fault", fault, native.faults))
  end
  native.send("step=0 steps=" .. epochs)
  -- On a GPU, tensors are not in the host memory that the harness bounds.
  local ceiling = os.getenv("SOAK_MAX_MEMORY")
  if ceiling and nn.device ~= "cpu" then native.set_capacity(native.size(ceiling)) end

  if scenario.teardown then mark_baseline(variant.isolate) end
  local code = variant.isolate and native.fork()
  if not code then
    code = attempt(scenario, read_options(scenario, { ... }), math.tointeger(epochs))
    if variant.isolate then return code end
  end
  if scenario.teardown and code == 0 then native.phase("released") end
  return code
end

if mode == "run" then return run(select(3, ...)) end
io.output(io.stderr) -- what the script prints while it loads must stay out of the JSON
_G.print = function() end
native.print_json(descriptions[load_scenario((select(3, ...)))])
return 0
