"""ERA5-Land's rain, which is a total since 00:00 UTC that its rounding can lower a little."""

from forecaster.weather.arrays import Floats

NOISE_MM = 0.01
"""Packing usually moves a total by less than this."""
# Coarser packing lowers one by more, but seldom. Drizzle eases about as often as it holds.
_DEEPEST_DIP_MM, _HOLDS_PER_DIP = 0.1, 5


def never_eases(steps: Floats) -> bool:
    """Whether the hour-to-hour changes of rain within wet days have no fall but rounding's."""
    dips = (steps < -NOISE_MM).sum()
    holds = (abs(steps) <= NOISE_MM).sum()
    return bool(dips * _HOLDS_PER_DIP <= holds and not (steps < -_DEEPEST_DIP_MM).any())
