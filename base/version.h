#pragma once

#define SOAK_VERSION "1.2.0"
