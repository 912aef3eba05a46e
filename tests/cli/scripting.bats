#!/usr/bin/env bats
load common

# epoch LUA: a scenario whose one epoch is that code.
epoch() { printf 'return soak.scenario { epochs = 1, expect_ended = "%s", epoch = function()\n%s\nend }\n' "${2:-completed}" "$1" >one.lua; }

@test "tensors compute, tidy frees all but its result, and a session frees its own" {
    epoch 'local a = nn.tensor({ 1, 2, 3, 4 }, 2, 2)
           local b = nn.tidy(function() return (a + a) * a + nn.zeros(2, 2) end)
           assert(table.concat(b:values(), " ") == "2.0 8.0 18.0 32.0" and nn.memory().tensors == 2)
           assert(select("#", b:reshape(1, 2, 2):shape()) == 3)
           local session = nn.session { allocator = "async", release_threshold = "1MiB" }
           local model = nn.sequential { nn.dense(3, "relu") }
           assert(select(2, model:predict(a):shape()) == 3)
           session:close()
           assert(nn.memory().reserved_bytes == 32)
           soak.report("done_total", 1); soak.note("word", "two words")'
    exits 0 soak run one.lua --json
    holds '.runs[0] | .series.done_total.last == 1 and .notes.word == "two words"'
}

# Lua for the tests below: is(t, "1 2", "1 x 2") checks a tensor's values and shape.
IS='local function is(t, values, shape)
      local got = t:values()
      for i, value in ipairs(got) do got[i] = ("%.4g"):format(value) end
      assert(table.concat(got, " ") == values, table.concat(got, " "))
      assert(not shape or table.concat({ t:shape() }, " x ") == shape, shape)
    end
    local a = nn.tensor({ 1, 2, 3, 4, 5, 6 }, 2, 3)'

@test "arithmetic, reductions, slices and joins give the values worked by hand" {
    epoch "$IS"'
        is(10 - a / 2, "9.5 9 8.5 8 7.5 7", "2 x 3")
        is(-(a - 3) ^ 2, "-4 -1 -0 -1 -4 -9")
        is((a - 4):abs():maximum(1):sqrt(), "1.732 1.414 1 1 1 1.414")
        is(a:log():exp(), "1 2 3 4 5 6")
        is(a - a:max(2), "-2 -1 0 -2 -1 0")
        is(a * nn.tensor({ 1, 0, -1 }, 3), "1 0 -3 4 0 -6", "2 x 3")
        is(a:reshape(2, 1, 3) - a, "0 0 0 -3 -3 -3 3 3 3 0 0 0", "2 x 2 x 3")
        is(a:sum(2) - nn.tensor({ 6, 5 }, 2), "0 10", "2 x 1")
        is(a:sum(1), "5 7 9", "1 x 3"); is(a:mean(2), "2 5", "2 x 1"); is(a:sum(), "21", "1 x 1")
        is(a:matmul(a:transpose()), "14 32 32 77", "2 x 2")
        is(nn.join({ a:slice(2, 3), a, a:slice(2, 1, 2) }, 2), "3 1 2 3 1 2 6 4 5 6 4 5", "2 x 6")
        is((a + 1000):softmax():slice(1, 2), "0.09003 0.2447 0.6652")
        is(nn.cross_entropy(a * 1000, nn.tensor({ 3, 1 }, 2)), "1000")
        is(nn.cross_entropy(a * 0, a * 0 + 1 / 3), "1.099")
        local dropped = (nn.zeros(10000) + 1):dropout(0.25)
        assert(math.abs(dropped:mean():item() - 1) < 0.03 and math.abs(dropped:max():item() - 4 / 3) < 1e-6)'
    exits 0 soak run one.lua
}

@test "gradients add up until a step, and stop at detach and no_grad" {
    epoch "$IS"'
        local w = nn.tensor({ 1, 2 }, 2):trainable()
        local loss = (w * w + w:detach() * 5 + nn.no_grad(function() return w * 7 end)):sum()
        loss:backward(); is(w:grad(), "2 4")
        loss:backward(); is(w:grad(), "4 8")
        nn.sgd(0.25):step(w); is(w, "0 0"); assert(w:grad() == nil)'
    exits 0 soak run one.lua
}

@test "a script's own step trains exactly as fit does" {
    epoch 'local x, y = nn.uniform(8, 3), nn.uniform(8, 1)
           local model, optimizer = nn.sequential { nn.dense(40, "tanh"), nn.dense(40), nn.dense(1) }, nn.adam(0.01)
           model:compile { optimizer = optimizer }
           for _ = 1, 20 do
             if os.getenv("OWN") then nn.mse(model:forward(x), y):backward(); optimizer:step(model)
             else model:fit(x, y) end
           end
           soak.note("loss", nn.mse(model:predict(x), y):item())'
    exits 0 soak run one.lua --json
    by_fit=$(jq -r '.runs[0].notes.loss' out)
    OWN=1 exits 0 soak run one.lua --json
    holds ".runs[0].notes.loss | tonumber | near($by_fit; 1e-3)"
}

# Adam's first step moves a weight by its rate, against the gradient, whatever that gradient's size.
@test "an optimizer counts steps for each tensor, and a new optimizer starts afresh" {
    epoch "$IS"'
        local v, w, adam = nn.zeros(1):trainable(), nn.zeros(1):trainable(), nn.adam(0.1)
        for _ = 1, 20 do (v + w):backward(); adam:step(v); adam:step(w) end
        is(v, "-2"); is(w, "-2");
        (w * -3):backward(); nn.adam(0.5):step(w); is(w, "-1.5")'
    exits 0 soak run one.lua
}

@test "stacked LSTMs that carry their state over two halves give what the whole sequence gives" {
    epoch 'local model, x = nn.sequential { nn.lstm(4), nn.dropout(0.5), nn.lstm(3) }, nn.uniform(2, 6, 5)
           local first, state = model:predict(x:slice(2, 1, 4), nil)
           assert(#state == 4)
           first:dispose()
           local second = model:predict(x:slice(2, 5, 6), state)
           assert((second - model:predict(x)):abs():max():item() < 1e-6)
           assert((second - model:predict(x:slice(2, 5, 6))):abs():max():item() > 1e-4)'
    exits 0 soak run one.lua
}

# After "a" comes "a" or "b", so only a state that is carried from batch to batch can get them all.
@test "a character model scores every time step, and learns a text that needs its carried state" {
    epoch 'local model, optimizer = nn.sequential {
             nn.embedding(2, 4), nn.lstm(8), nn.dropout(0.1), nn.lstm(8, { sequences = true }), nn.dense(2) }, nn.adam(0.03)
           local text, state, loss = nn.tensor({ 1, 1, 1, 2, 1, 1, 1, 2 }, 1, 8)
           local function step(at)
             local scores, carried = model:forward(text:slice(2, at, at + 2), state)
             assert(table.concat({ scores:shape() }, " x ") == "1 x 3 x 2")
             local got = nn.cross_entropy(scores, text:slice(2, at + 1, at + 3))
             got:backward(); optimizer:step(model)
             for i, each in ipairs(carried) do carried[i] = each:detach() end
             return carried, got:item()
           end
           local lately = 0
           for batch = 0, 999 do
             local old = state
             state, loss = nn.tidy(step, batch * 3 % 4 + 1)
             nn.dispose(old)
             lately = 0.98 * lately + 0.02 * loss
           end
           assert(lately < 0.05 and nn.memory().tensors == 5, lately)'
    exits 0 soak run one.lua
}

@test "an op leaves only its result, and tidy keeps every tensor that is returned" {
    epoch "$IS"'
        local one = a:slice(2, 1)
        one:max(2):dispose(); nn.join({ one }, 1):dispose(); a:softmax():dispose()
        assert(nn.memory().tensors == 2)
        local b, list = nn.tidy(function()
          local list = { a + 1, inner = { a + 2 } }
          list.cycle = list
          return (a + 3) * 2, list
        end)
        assert(nn.memory().tensors == 5)
        is(list.inner[1], "3 4 5 6 7 8"); is(one, "1 4")
        nn.dispose(b, nil, list)
        assert(nn.memory().tensors == 2)'
    exits 0 soak run one.lua
}

@test "misusing the API names the line and the remedy" {
    while IFS='|' read -r code advice; do
        epoch "$code"
        exits 3 soak run one.lua
        says err "one.lua:2:"
        says err "$advice"
    done <<'END'
local a = nn.zeros(1); a:dispose(); a:values()|was disposed of
nn.dense(4, "rleu")|Did you mean 'relu'?
nn.session { allocator = "bestfit" }|Did you mean 'best-fit'?
nn.sequential { nn.lstm(2) }:predict(nn.zeros(2, 2))|three axes
nn.sequential { nn.dense(2) }:fit(nn.zeros(3, 2), nn.zeros(2, 2))|3 inputs but 2 targets
nn.zeros(100000, 100000)|2^31
return nn.zeros(2, 3) - nn.zeros(3, 2)|2 x 3 and 3 x 2 cannot be combined
nn.zeros(2, 3):matmul(nn.zeros(2, 3))|n x k and k x m, and not 2 x 3 and 2 x 3
return nn.zeros(2, 6) + nn.zeros(2, 2, 3)|cannot be combined
nn.mse(nn.zeros(2, 2, 3), nn.zeros(2, 3, 2))|cannot combine 2 x 2 x 3 with 2 x 3 x 2
nn.cross_entropy(nn.zeros(2, 3, 4), nn.zeros(3, 2) + 1)|a class for each row
nn.cross_entropy(nn.zeros(2, 3, 4), nn.zeros(2, 4, 3))|a class for each row
local m = nn.sequential { nn.lstm(2) }; m:predict(nn.zeros(2, 3, 4)); m:predict(nn.zeros(2, 3, 5))|last axis of 4, and got 2 x 3 x 5
nn.tidy(nn.mse, nn.zeros(1), nn.zeros(2))|cannot combine 1 with 2
nn.set_capacity(0)|more than 0
nn.zeros(2, 3):sum(3)|has no axis 3
nn.zeros(2, 3):slice(2, 3, 4)|axis 2 of 2 x 3 has no places 3 to 4
nn.join({ nn.zeros(2, 3), nn.zeros(2, 4) }, 1)|cannot be joined along axis 1
nn.zeros(2):trainable():exp():backward()|Take its sum or mean
nn.sequential { nn.dense(1) }:predict(nn.zeros(1, 1)):backward()|has no graph
nn.cross_entropy(nn.zeros(1, 3), nn.zeros(1))|from 1 to 3, and not 0
nn.sequential { nn.embedding(5, 2) }:forward(nn.tensor({ 6 }, 1))|from 1 to 5, and not 6
nn.sequential { nn.lstm(2) }:forward(nn.zeros(3, 1, 1), { nn.zeros(4, 2), nn.zeros(4, 2) })|a state of 3 x 2
nn.adam():step(nn.zeros(1))|t:trainable()
nn.sequential { nn.dense(1) }:compile { optimizer = { rate = 1 } }|comes from nn.sgd
END
}

@test "whichever allocation of a scripted step is refused, the error has a line and nothing is left" {
    epoch 'local function step(model)
             local ids = nn.zeros(2, 2) + 1
             local _, state = model:forward(ids, nil)
             local y = model:forward(ids, state)
             local loss = nn.cross_entropy(y, ids) + (nn.join({ y, y, y }, 1):softmax() ^ 2):max()
             loss:backward(); nn.adam():step(model)
           end
           for capacity = 4, math.huge, 12 do
             nn.set_capacity(capacity)
             local model = nn.sequential {
               nn.embedding(4, 2), nn.lstm(2), nn.dropout(0.1), nn.lstm(2, { sequences = true }), nn.dense(3) }
             local ok, problem = pcall(nn.tidy, step, model)
             model:dispose()
             assert(nn.memory().in_use_bytes == 0, capacity)
             if ok then return assert(capacity > 1000) end
             assert(problem:find("one.lua:%d+: The direct allocator refused"), problem)
           end'
    exits 0 soak run one.lua --max-memory 256MiB
}

@test "real fragmentation is explained as such" {
    epoch 'nn.set_capacity("8MiB"); nn.session { allocator = "best-fit", preallocate = true }
           local blocks = {}
           for i = 1, 8 do blocks[i] = nn.zeros(256, 1024) end
           for i = 1, 8, 2 do blocks[i]:dispose() end
           nn.zeros(512, 1024)' out-of-memory
    exits 0 soak run one.lua
    says out "the free space is fragmented"
}

@test "a command scenario runs in its folder, with each variant's arguments and environment" {
    mkdir suite
    # shellcheck disable=SC2016 # for the inner shell
    echo 'echo "$1 $COLOUR $SOAK_OPTION_SIZE $SOAK_VARIANT"' >suite/say.sh
    cat >suite/say.lua <<'END'
return soak.scenario {
  command = { "sh", "say.sh" }, expect_ended = "completed", env = { COLOUR = "red" },
  options = { size = { 1, "a size" } },
  variants = { { name = "a", args = { "one" } }, { name = "b", args = { "two" }, env = { COLOUR = "blue" } } },
}
END
    exits 0 soak run suite --set size=5k --jobs 2 --json
    holds '[.runs[].output] == ["one red 5000 a\n", "two blue 5000 b\n"]'
    holds '.runs[1].command == "soak run suite/say.lua --variant b --set size=5k"'
}

@test "without a GPU, --device cuda exits 2 and names the cause" {
    exits 2 env CUDA_VISIBLE_DEVICES= "$SOAK" run handle-wrap --quick --device cuda
    grep -E 'no NVIDIA driver|built without CUDA|no GPU can be opened|do not load' err
}

@test "a duration leaves time for the teardown, so retention is still seen" {
    exits 0 soak run session-close --quick --variant process-pool --duration 1s --json
    holds '.runs[0] | .verdict == "retained" and .ended == "duration"'
}

@test "tensors whose size changes by stages leave nothing behind" {
    cat >stages.lua <<END
local function step(columns) for _ = 1, 64 do nn.uniform(32, columns) end end
return soak.scenario { epochs = 8000, max_memory = "256MiB", epoch = function(options, epoch)
  nn.tidy(step, 128 - (epoch - 1) * 17 // options.epochs)
  soak.sleep(0.0002)
end }
END
    soak run stages.lua --json >out || true
    holds '.runs[0] | .steps == 8000 and (.series.private | .peak - .first | below(6 * 1048576))'
}

@test "a closed session's pool goes with its last tensor" {
    epoch 'local model = nn.sequential { nn.dense(1) }
           model:fit(nn.uniform(8, 4), nn.uniform(8, 1))
           for _ = 1, 20 do
             local session = nn.session { allocator = "best-fit" }
             model:fit(nn.uniform(8, 4), nn.uniform(8, 1))
             session:close()
           end
           soak.note("mebibytes", tostring(nn.memory().reserved_bytes >> 20))'
    exits 0 soak run one.lua --json
    holds '.runs[0].notes.mebibytes | tonumber <= 4'
}
