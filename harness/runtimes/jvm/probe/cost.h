/* What a piece of the JVM's work took, and what it would have taken on an idle machine. */
#pragma once

typedef struct {
    double seconds, cpu_seconds; /* the second is the whole process's */
} Cost;

Cost cost_so_far(void);
Cost cost_since(Cost before);
/* It measures how busy the machine is, which takes 50 ms of CPU time. */
double cost_idle_seconds(Cost cost);
