#pragma once

#define SOAK_VERSION "1.0.0"
