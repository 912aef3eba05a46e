/* A chart on the page. Its curves are an SVG that stretches to any width, and its text is HTML,
 * which keeps its size. Values show on hover by CSS alone. */
#pragma once

#include "reports/plot/chart.h"

/* `root` leads from the page to the report's folder, for the links of past runs. */
void figure_write(Text *out, const Chart *chart, bool is_wide, const char *root);
