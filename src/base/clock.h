/* Time for measuring phases and rates. */
#pragma once

/* Seconds on a monotonic clock. */
double clock_seconds(void);
