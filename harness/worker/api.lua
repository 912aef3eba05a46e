-- What a scenario can call: the tables `nn` and `soak`. docs/writing-scenarios.md describes them.
local native = ...

-- Raises an error at the line of the script, however deep in soak's own code it was found.
function native.fail(format, ...)
  local level = 2
  while debug.getinfo(level, "S") and debug.getinfo(level, "S").source:sub(1, 1) ~= "@" do
    level = level + 1
  end
  error(format:format(...), level)
end
local fail = native.fail

-- The position of `name` among `names`.
function native.choose(what, name, names)
  for position, each in ipairs(names) do
    if each == name then return position end
  end
  fail("there is no %s '%s'.%s", what, name, native.suggest(tostring(name), names))
end

function native.keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = tostring(key) end
  table.sort(keys)
  return keys
end

-- `types` gives, for each field that the table may have, the Lua types that it may take.
function native.check_fields(what, fields, types)
  if type(fields) ~= "table" then fail("a %s is a table, not a %s", what, type(fields)) end
  for name, value in pairs(fields) do
    native.choose(what .. " field", name, native.keys(types))
    if not types[name]:find(type(value)) then
      fail("'%s' must be a %s, not a %s", name, types[name], type(value))
    end
  end
end

function native.size(text)
  return math.tointeger(text) or native.read_amount(tostring(text), true)
    or fail("'%s' is not a size. Write it as 512MiB or 2G.", text)
end

local function layer(kind, units, activation)
  if type(units) ~= "number" or (math.tointeger(units) or 0) < 1 or units >= 2 ^ 28 then
    fail("a layer needs a whole number of units, not %s", units)
  end
  native.choose("activation", activation or "linear", native.activations)
  return { kind = kind, units = units, activation = activation }
end

local function optimizer(rule, rate, mean_decay, square_decay)
  for _, number in ipairs { rate, mean_decay, square_decay } do
    if type(number) ~= "number" then fail("an optimizer takes numbers, not a %s", type(number)) end
  end
  return { rule = rule, rate = rate, mean_decay = mean_decay, square_decay = square_decay }
end

nn = {
  device = native.device,
  uniform = native.uniform,
  zeros = native.zeros,
  tensor = native.tensor,
  tidy = native.tidy,
  memory = native.memory,
  advance_ids = native.advance_ids,
  reset_device = native.reset_device,
}

function nn.dense(units, activation) return layer("dense", units, activation) end
function nn.sgd(rate) return optimizer("sgd", rate or 0.01, 0, 0) end
function nn.rmsprop(rate, decay) return optimizer("rmsprop", rate or 0.001, 0, decay or 0.9) end

function nn.adam(rate, beta1, beta2)
  return optimizer("adam", rate or 0.001, beta1 or 0.9, beta2 or 0.999)
end

function native.Model:compile(settings)
  native.check_fields("compile", settings, { optimizer = "table", loss = "string" })
  native.choose("loss", settings.loss or "mse", native.losses)
  native.compile(self, settings.optimizer or nn.sgd(), settings.loss or "mse")
  return self
end

local open_sessions = {} -- innermost last

function nn.sequential(layers)
  if type(layers) ~= "table" or #layers == 0 then fail("nn.sequential needs a list of layers") end
  for position, each in ipairs(layers) do
    if type(each) ~= "table" or not each.kind then fail("item %d is not a layer", position) end
  end
  local model = native.sequential(layers)
  if open_sessions[1] then open_sessions[#open_sessions].models[model] = true end
  return model
end

local function send_word(prefix, name, value)
  if not tostring(name):find("^[%w_.-]+$") then
    fail("'%s' is no name for a report: use letters, digits and _", name)
  end
  native.send(prefix .. name .. "=" .. tostring(value))
end

soak = { sleep = native.sleep }

function soak.note(name, text) send_word("note.", name, text) end

function soak.report(name, number)
  send_word("", name, tonumber(number) or fail("%s is not a number", number))
end

function soak.phase(name)
  if not tostring(name):find("^[%w_.-]+$") then fail("a phase is one word, not '%s'", name) end
  native.phase(name)
end
