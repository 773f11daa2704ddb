"""Times oneDAL's forest of 100 trees on two threads (`pip install scikit-learn-intelex`).

    python3 python-onedal.py DATA.csv CLOCK KIND MTRY

The response comes first, and KIND says whether it is `classes` or `numbers`. Prints the median
seconds of a fit by CLOCK (`perf_counter` or `process_time`), and the number of runs.
"""

import sys
import time

import numpy as np
from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

RUNS = 5

path, clock, kind, mtry = sys.argv[1:]
table = np.loadtxt(path, delimiter=",")
x, y = np.ascontiguousarray(table[:, 1:]), table[:, 0].copy()
settings = {"n_estimators": 100, "max_features": int(mtry), "n_jobs": 2, "random_state": 1}
if kind == "classes":
    forest = RandomForestClassifier(**settings)
else:
    forest = RandomForestRegressor(min_samples_split=6, **settings)
seconds = []
for _ in range(RUNS):
    start = getattr(time, clock)()
    forest.fit(x, y)
    seconds.append(getattr(time, clock)() - start)
print(np.median(seconds), RUNS)
