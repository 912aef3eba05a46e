-- What a scenario can call: the tables `nn` and `soak`. docs/writing-scenarios.md describes them.
local native = ...

-- Puts the script's current line before a message that has no line, or one of soak's own.
function native.at_script_line(message)
  if type(message) ~= "string" then return message end
  message = message:gsub("^soak:%d+: ", "")
  if message:find("^[^\n]*:%d+:") then return message end
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "Sl")
    if not frame then return message end
    if frame.source:sub(1, 1) == "@" then
      return ("%s:%d: %s"):format(frame.short_src, frame.currentline, message)
    end
  end
end

function native.fail(format, ...) error(native.at_script_line(format:format(...)), 0) end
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

local function whole(what, count)
  if type(count) ~= "number" or (math.tointeger(count) or 0) < 1 or count >= 2 ^ 28 then
    fail("a layer needs a whole number of %s, not %s", what, count)
  end
  return count
end

local optimizers_made = 0

local function optimizer(rule, rate, mean_decay, square_decay)
  for _, number in ipairs { rate, mean_decay, square_decay } do
    if type(number) ~= "number" then fail("an optimizer takes numbers, not a %s", type(number)) end
  end
  if not (mean_decay >= 0 and mean_decay < 1 and square_decay >= 0 and square_decay < 1) then
    fail("an optimizer's decay is from 0 to under 1")
  end
  optimizers_made = optimizers_made + 1
  return {
    id = optimizers_made, step = native.step,
    rule = rule, rate = rate, mean_decay = mean_decay, square_decay = square_decay,
  }
end

nn = {}
local NATIVE_NAMES = "device uniform zeros tensor join dispose tidy no_grad memory advance_ids reset_device"
for name in NATIVE_NAMES:gmatch("%S+") do nn[name] = native[name] end
for _, name in ipairs(native.losses) do nn[name] = native[name] end

function nn.dense(units, activation)
  native.choose("activation", activation or "linear", native.activations)
  return { kind = "dense", units = whole("units", units), activation = activation }
end

function nn.lstm(units, settings)
  native.check_fields("layer", settings or {}, { sequences = "boolean" })
  return { kind = "lstm", units = whole("units", units), sequences = settings and settings.sequences }
end

function nn.embedding(ids, units)
  return { kind = "embedding", ids = whole("ids", ids), units = whole("units", units) }
end

function nn.dropout(rate)
  if type(rate) ~= "number" or not (rate >= 0 and rate < 0.9999999) then
    fail("a dropout's rate is from 0 to under 1, not %s", rate)
  end
  return { kind = "dropout", rate = rate }
end

function nn.sgd(rate) return optimizer("sgd", rate or 0.01, 0, 0) end
function nn.rmsprop(rate, decay) return optimizer("rmsprop", rate or 0.001, 0, decay or 0.9) end

function nn.adam(rate, beta1, beta2)
  return optimizer("adam", rate or 0.001, beta1 or 0.9, beta2 or 0.999)
end

function native.Model:compile(settings)
  native.check_fields("compile", settings, { optimizer = "table", loss = "string" })
  native.choose("loss", settings.loss or "mse", native.losses)
  local chosen = settings.optimizer or nn.sgd()
  if chosen.step ~= native.step then fail("'optimizer' comes from nn.sgd, nn.rmsprop or nn.adam") end
  native.compile(self, chosen, settings.loss or "mse")
  return self
end

function nn.set_capacity(size)
  local capacity = native.set_capacity(native.size(size))
  soak.note("capacity", nn.device == "cpu"
    and ("no GPU is used: the allocators run over %s of host memory"):format(capacity)
    or ("the allocators may use %s of the GPU"):format(capacity))
end

local Session = {}
Session.__index = Session
local open_sessions, sessions_opened = {}, 0 -- innermost last
local named_pools = {}

function nn.session(settings)
  settings = settings or {}
  native.check_fields("session", settings, {
    allocator = "string", pool = "string", preallocate = "boolean", release_threshold = "number or string",
  })
  local kind = native.choose("allocator", settings.allocator or "direct", native.allocators)
  local threshold = settings.release_threshold and native.size(settings.release_threshold)
  local allocator = named_pools[settings.pool] or native.open_allocator(kind, threshold, settings.preallocate)
  if settings.pool then named_pools[settings.pool] = allocator end
  sessions_opened = sessions_opened + 1
  local session = setmetatable({ number = sessions_opened }, Session)
  session.models = setmetatable({}, { __mode = "k" })
  session.own_pool = not settings.pool and allocator
  session.outer = { native.enter_session(session.number, allocator) }
  open_sessions[#open_sessions + 1] = session
  return session
end

function Session:close()
  if open_sessions[#open_sessions] ~= self then fail("only the innermost open session can be closed") end
  open_sessions[#open_sessions] = nil
  for model in pairs(self.models) do model:dispose() end
  native.dispose_session(self.number)
  native.enter_session(table.unpack(self.outer))
  if self.own_pool then native.close_allocator(self.own_pool) end
end

-- An LSTM that feeds another one gives it whole sequences, since nothing else would fit.
function nn.sequential(layers)
  if type(layers) ~= "table" or #layers == 0 then fail("nn.sequential needs a list of layers") end
  local stacked, next_kind = {}, nil
  for position = #layers, 1, -1 do
    local each = layers[position]
    if type(each) ~= "table" or not each.kind then fail("item %d is not a layer", position) end
    local feeds_lstm = each.kind == "lstm" and next_kind == "lstm"
    stacked[position] = feeds_lstm and nn.lstm(each.units, { sequences = true }) or each
    if each.kind ~= "dropout" then next_kind = each.kind end
  end
  local model = native.sequential(stacked)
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
