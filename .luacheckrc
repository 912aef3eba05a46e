std = "lua54"
max_line_length = 110
globals = { "nn", "soak" }
