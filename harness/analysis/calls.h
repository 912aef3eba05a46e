/* Judges a function that is called in rounds. After each round it rests, with its garbage
 * collected, while the heap is read exactly. Only those samples count, and they go by calls, not by
 * time. */
#pragma once

#include "base/record/recording.h"

/* One for each series. The caller frees them. */
Finding *calls_judge(const Recording *recording);
