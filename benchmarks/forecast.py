"""How close the forecast from 30 June comes to the year-end rate, over simulated plans of three kinds."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adherence.fits.forecast import Z_90
from benchmarks.harness import scaled
from tests.forecast import plans
from tests.forecast.trial import try_forecast

PLANS = 200
MEMBERS = 5200

if __name__ == "__main__":
    count = scaled(PLANS, 3)
    print(
        f"{count} plans of each kind. Chance alone moves coverage by up to {1.96 * np.sqrt(0.09 / count):.1%}."
    )
    for draw in (plans.demo_plan, plans.steady_plan, plans.shifted_plan):
        with threadpool_limits(1):
            trials = pd.DataFrame(
                try_forecast(draw(np.random.default_rng([1, seed]), MEMBERS)) for seed in range(count)
            )
        mean, miss = trials.mean(), trials.abs().mean()
        print(
            f"{draw.__name__}, {mean['members']:,.0f} members: misses by {100 * miss['error']:.2f} points "
            f"(bias {100 * mean['error']:+.2f}), {miss['error'] / miss['error_to_date']:.2f} of the rate to date's "
            f"{100 * miss['error_to_date']:.2f}; 90% intervals of ±{100 * Z_90 * mean['std_error']:.2f} cover "
            f"{(trials['error'].abs() <= Z_90 * trials['std_error']).mean():.1%}; AUC {mean['auc']:.3f} against "
            f"{mean['pdc_auc']:.3f}, and 1 - AUC is {(1 - mean['auc']) / (1 - mean['pdc_auc']):.2f} of it"
        )
