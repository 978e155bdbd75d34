"""A made-up kind of disease, whole in this file: it counts warm nights, and can be sprayed for."""

from dataclasses import replace
from datetime import datetime, time, timedelta

import numpy as np

from forecaster.diseases.about import Measure, Spray
from forecaster.diseases.daily import DailyDisease, Scores, describe
from forecaster.diseases.daily_season import CropSeason
from forecaster.diseases.risk import SprayWindow
from forecaster.models.levels import CutPoints
from forecaster.models.pathogen import DiseaseFile
from forecaster.models.season import Season

NIGHTS = 5
CUT_POINTS = CutPoints(2, 4)
SPRAY = Spray("budding", 8, against="night rot", when="the beans are in bud", notice_days=7)


class WarmNightsFile(DiseaseFile):
    warm_from_c: float
    days_to_budding: int


class WarmNights(DailyDisease):
    file_type = WarmNightsFile

    def __init__(self, file, wetness):
        self.file, self.season = file, CropSeason(file.name, file.crop, Season())
        measure = Measure("nights", "{} warm nights", top=NIGHTS, digits=0)
        self.about = replace(describe(file, measure, NIGHTS, CUT_POINTS), spray=SPRAY)

    def score(self, record, fields, first_date, days, now, interval):
        warm = np.full((len(fields), days + NIGHTS - 1), np.nan)
        for (row, night), _ in np.ndenumerate(warm):
            day = first_date + timedelta(night + 1 - NIGHTS)
            hour = record.hours_through(datetime.combine(day, time(2), fields[row].zone)) - 1
            if 0 <= hour < record.temp_c.shape[1]:
                warm[row, night] = np.heaviside(record.temp_c[row, hour] - self.file.warm_from_c, 1)
        return Scores(np.lib.stride_tricks.sliding_window_view(warm, NIGHTS, axis=1).sum(axis=2))

    def spray_window(self, field, today):
        if field.planting is None:
            return None
        budding = field.planting + timedelta(self.file.days_to_budding)
        return SprayWindow(budding, budding + timedelta(SPRAY.days))
