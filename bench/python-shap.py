"""Times shap's TreeExplainer on a scikit-learn forest of 100 trees, on one thread.

    python3 python-shap.py DATA.csv CLOCK LEAVES ROWS

The response comes first, and each tree has at most LEAVES leaves. Prints the seconds that the first ROWS
rows take by CLOCK (`perf_counter` or `process_time`), and the mean number of leaves.
"""

import sys
import time

import numpy as np
import shap
from sklearn.ensemble import RandomForestRegressor

path, clock, leaves, rows = sys.argv[1:]
table = np.loadtxt(path, delimiter=",")
x, y = table[:, 1:], table[:, 0]
forest = RandomForestRegressor(100, max_features=1 / 3, max_leaf_nodes=int(leaves), random_state=1)
explainer = shap.TreeExplainer(forest.fit(x, y))
start = getattr(time, clock)()
explainer.shap_values(x[: int(rows)], check_additivity=False)
print(getattr(time, clock)() - start, np.mean([tree.get_n_leaves() for tree in forest]))
