"""The layouts of loggers and data portals, with made-up weather."""

import math
import re
from datetime import datetime, timedelta

import numpy as np
import pytest

from forecaster.errors import InputError
from forecaster.weather.checks import check
from forecaster.weather.humidity import dew_point_from_relative_humidity
from forecaster.weather.record import TRACE_MM

TIMES = [datetime.fromisoformat("2027-06-15T01:00") + timedelta(hours=n) for n in range(48)]
TEMP = [round(17 + 5 * math.cos((time.hour - 15) * math.pi / 12), 1) for time in TIMES]
RH = [round(160 - 5 * temp) for temp in TEMP]
DEW = dew_point_from_relative_humidity(np.array(TEMP), np.array(RH)).round(1).tolist()
RAIN = [{3: 0.4, 4: 1.2, 23: 0.6, 24: 0.8}.get(hour, 0) for hour in range(48)]
HOURS = list(zip(TIMES, TEMP, RH, DEW, RAIN, strict=True))


def text_of(header, row):
    return "\n".join([header, *(row(*hour) for hour in HOURS), ""])


def assert_the_weather(weather, first="2027-06-15T01"):
    assert (weather.first, weather["temp_c"], weather["rain_mm"]) == (first, TEMP, RAIN)
    humidity = check(weather.record).record.rh_pct
    np.testing.assert_allclose(humidity[~np.isnan(humidity)], RH, atol=0.6)


DAVIS = """\
                  Temp     Hi   Out    Dew   Wind Hi Solar           Rain    In     In  In Air
  Date    Time     Out   Temp   Hum    Pt.    Dir     Rad.    Rain   Rate   Hum    Dew Density
-----------------------------------------------------------------------------------------------"""


def davis_row(time, temp, rh, dew, rain):
    clock = f"{time:%I:%M%p}".lstrip("0").lower()[:-1]
    values = f"{temp:7}{temp + 1:7.1f}{rh:6}{dew:7}    ---     ----{rain:8.2f}   12.0"
    return f" {time.month}/{time:%d/%y} {clock:>6}{values}    45    9.5   .0740 "


@pytest.mark.parametrize("trimmed", [False, True])
def test_davis_aligned_under_two_header_lines(read, trimmed):
    text = text_of(DAVIS.replace("\n  Date", "\nDate") if trimmed else DAVIS, davis_row)
    weather = read(text, timezone="UTC")
    assert_the_weather(weather)
    assert weather.warnings == ""


def test_a_gap_or_a_cut_in_davis_costs_only_its_own_hour(read):
    text = text_of(DAVIS, davis_row).replace(f"{TEMP[0]:7}", "    ---", 1)
    weather = read(text[:-62], timezone="UTC")
    assert weather["temp_c"] == [None, *TEMP[1:-1]]
    assert "row 51: left out, as it ends early" in weather.warnings


def test_blank_cells_in_aligned_text_do_not_shift_the_others(read):
    header = "Date        Time      Rain mm  Soil Temp   Air Temp C   RH"
    text = text_of(
        header, lambda t, c, rh, _, mm: f"{t:%F  %I:%M %p}{mm or '':9}{9:11}{c:13}{rh:5}"
    )
    weather = read(text, timezone="UTC")
    assert (weather.first, weather["temp_c"], weather["rh_pct"]) == ("2027-06-15T01", TEMP, RH)
    assert weather["rain_mm"] == [mm or None for mm in RAIN]


@pytest.mark.parametrize("between", [" ", "   ", ",", ";", "\t"])
@pytest.mark.parametrize("title", ["", "Plot 4\n"])
def test_a_file_with_no_header_is_described_by_number(read, between, title):
    def row(time, temp, rh, _, rain):
        return between.join(map(str, [3, f"{time:%Y%m%d}", f"{time:%H%M}", "T", temp, rain, rh]))

    text = title + text_of("", row).lstrip()
    with pytest.raises(InputError, match=r"with no header, its columns are '3' \(1\)"):
        read(text)
    columns = {"date": "2", "time": "3", "temp": "5", "rain": "6", "rh": "7"}
    assert_the_weather(read(text, timezone="UTC", columns=columns))
    damaged = read(text.replace(f"{between}0200", f"{between}x", 1), site="UTC", columns=columns)
    assert f"row {2 + bool(title)}: left out" in damaged.warnings


GHCNH = "temperature|temperature_Quality_Code|dew_point_temperature|precipitation|"
GHCNH += "precipitation_Measurement_Code|precipitation_Report_Type|precipitation_3_hour|wind_speed"


@pytest.mark.parametrize(
    ("names", "stamp"),
    [
        ("STATION|DATE", "%Y-%m-%dT%H:%M:00"),
        ("Station_ID|Year|Month|Day|Hour|Minute", "%Y|%m|%d|%H|%M"),
    ],
)
def test_ghcnh_is_in_utc_with_its_rain_counted_once(read, names, stamp):
    def reports(time, temp, _, dew, rain):
        def report(before, kind, mm):
            return f"US1|{time - timedelta(minutes=before):{stamp}}|{temp}|5|{dew}|{mm}||{kind}|9|3"

        return f"{report(25, 'FM16', rain / 2)}\n" * bool(rain) + report(7, "FM15", rain)

    text = text_of(f"{names}|{GHCNH}", reports)
    weather = read(text, site="America/Chicago")
    assert_the_weather(weather)
    assert (set(weather["wind_ms"]), weather.warnings) == ({3}, "")
    coded = read(text.replace("|5|", "|7|", 1).replace("|0||", "|0|T|", 1))
    assert (coded["temp_c"][0], coded["rain_mm"][0]) == (None, TRACE_MM)


POWER = """-BEGIN HEADER-
Dates (month/day/year): 06/15/2027 through 06/17/2027 in {}
Location: Latitude  46.9   Longitude {}
T2M             MERRA-2 Temperature at 2 Meters (C)
RH2M            MERRA-2 Relative Humidity at 2 Meters (%)
PRECTOTCORR     MERRA-2 Precipitation Corrected ({})
WS10M           MERRA-2 Wind Speed at 10 Meters (m/s)
-END HEADER-
YEAR,MO,DY,HR,T2M,RH2M,PRECTOTCORR,WS2M,WS10M"""


@pytest.mark.parametrize(
    ("clock", "longitude", "first"),
    [
        ("UTC", -96.8, "15T01"),
        ("LST", -96.8, "15T07"),
        ("LST", -98, "15T08"),
        ("LST", 151, "14T15"),
    ],
)
@pytest.mark.parametrize(("unit", "factor"), [("mm/hour", 1), ("mm/day", 24)])
def test_nasa_power_states_its_clock_and_rate(read, clock, longitude, first, unit, factor):
    header = POWER.format(clock, longitude, unit)
    text = text_of(header, lambda t, c, rh, _, mm: f"{t:%Y,%m,%d,%H},{c},{rh},{mm * factor},2,3")
    weather = read(text, site="America/New_York")
    assert_the_weather(weather, f"2027-06-{first}")
    assert (set(weather["wind_ms"]), weather.warnings) == ({3}, "")


def test_dwd_is_in_utc_with_its_rain_in_another_file(read):
    names, row = "STATIONS_ID;MESS_DATUM;QN;{};eor", "     44;{:%Y%m%d%H};    3;{:6};{:6};eor"
    air = text_of(names.format("TT_TU;RF_TU"), lambda t, c, rh, *_: row.format(t, c, rh))
    rain = text_of(names.format("  R1;RS_IND"), lambda t, *hour: row.format(t, hour[-1], -999))
    weather = read(rain, air, site="Europe/Berlin")
    assert_the_weather(weather)
    assert weather.warnings == ""
    with pytest.raises(InputError, match="no usable temperature"):
        read(rain)


def test_dwd_ten_minute_files_are_in_central_european_time_before_2000(read):
    def text(columns, *stamps):
        rows = (f"44;{stamp};3;{n}.5;80;eor" for n, stamp in enumerate(stamps))
        return "\n".join([f"STATIONS_ID;MESS_DATUM;QN;{columns};eor", *rows])

    weather = read(text("TT_10;RF_10", 199912312200, 199912312300, 200001010000))
    assert (weather.first, weather["temp_c"]) == ("1999-12-31T21", [0.5, 1.5, None, 2.5])
    assert read(text("TT_TU;RF_TU", 1999123122, 1999123123)).first == "1999-12-31T22"


@pytest.mark.parametrize("summed", [False, True], ids=["ERA5", "ERA5-Land"])
def test_era5_is_in_kelvin_and_metres(read, summed):
    metres = np.reshape(RAIN, (2, 24)) / 1000
    totals = iter((metres.cumsum(axis=1) if summed else metres).ravel() - 2e-10)

    def row(time, temp, _, dew, rain):
        return f"{time},{temp + 273.15:.2f},{dew + 273.15:.2f},{next(totals)},-3,4"

    weather = read(text_of("valid_time,t2m,d2m,tp,u10,v10", row), site="Europe/Berlin")
    assert_the_weather(weather)
    assert (set(weather["wind_ms"]), weather.warnings) == ({5}, "")


def test_era5_land_with_rows_lost_is_still_a_sum(read):
    totals = iter(np.reshape(RAIN, (2, 24)).cumsum(axis=1).ravel() / 1000)
    lines = text_of("valid_time,t2m,d2m,tp", lambda t, *_: f"{t},290,285,{next(totals)}").split(
        "\n"
    )
    rain = read("\n".join(lines[:25] + lines[26:]))["rain_mm"]
    assert rain == [*RAIN[:24], None, None, *RAIN[26:]]


def test_era5_land_whose_sum_dips_by_rounding_is_still_a_sum(read):
    totals = np.reshape(RAIN, (2, 24)).cumsum(axis=1).ravel()
    totals[10:24] -= 0.02
    metres = iter(totals / 1000)
    text = text_of("valid_time,t2m,d2m,tp", lambda t, *_: f"{t},290,285,{next(metres)}")
    assert read(text)["rain_mm"] == RAIN


def test_era5_for_two_places_is_refused(read):
    def rows(time, temp, *_):
        return f"{time},47,{temp + 273},280\n{time},47.1,{temp + 273.2},280"

    with pytest.raises(InputError, match="may mix places"):
        read(text_of("valid_time,latitude,t2m,d2m", rows))


@pytest.mark.parametrize(
    "names", ["Messdatum,temp_c,x", "time,temperature,temperature_quality_code"]
)
def test_a_logger_that_shares_a_name_with_a_provider_keeps_its_own_clock(read, names):
    text = text_of(f"{names},rh", lambda time, temp, rh, *_: f"{time},{temp},0,{rh}")
    assert read(text, timezone="UTC-6", columns={"time": "1"}).first == "2027-06-15T07"


@pytest.mark.parametrize(
    "names",
    [
        "Temp (C),Humidity,Ext Temp (C),Ext Humidity",
        "Temperatur (C),Luftfeuchte,Außentemperatur (C),Außenluftfeuchte",
        "Indoor temp in C,Indoor humidity in %,Outdoor temp in C,Humidity in %",
    ],
)
def test_the_outdoor_pair_is_chosen(read, names):
    weather = read(text_of(f"time,{names}", lambda t, temp, rh, *_: f"{t}Z,21,45,{temp},{rh}"))
    assert (weather["temp_c"], weather["rh_pct"]) == (TEMP, RH)


def test_tenths_of_a_degree_are_not_fahrenheit(read):
    with pytest.raises(InputError, match="may be in tenths"):
        read(text_of("time,temp,rh", lambda time, temp, rh, *_: f"{time}Z,{temp * 10},{rh}"))


def test_a_dead_rh_sensor_does_not_overrule_a_dew_point(read):
    def row(time, temp, rh, dew, rain):
        return f"{time}Z,{temp},{1 if time.hour < 2 else rh},{dew},{rain}"

    assert_the_weather(read(text_of("time,temp_c,rh,dew,rain_mm", row)))


def test_era5_that_was_turned_into_celsius_and_mm_is_not_multiplied(read):
    text = text_of("valid_time,t2m,d2m,tp", lambda t, c, _, dew, mm: f"{t},{c},{dew},{mm}")
    assert_the_weather(read(text))


@pytest.mark.parametrize(
    "header",
    [
        "time,Temp Out (C),Hum Out,Dew In °C,Rain (mm)",
        "time,Temp Out (C),Hum Out,Dew in C,Rain (mm)",
        "time,Outdoor Temperature,Humidity,Indoor Dew Point,Rain (mm)",
        "Time,Outdoor,,Indoor,Rainfall\nTime,Temperature(℃),Humidity(%),Dew Point(℃),Total(mm)",
    ],
)
def test_an_indoor_column_is_not_taken_for_the_outdoor_one(read, header):
    weather = read(text_of(header, lambda t, c, rh, _, mm: f"{t}Z,{c},{rh},9.5,{mm}"))
    assert_the_weather(weather)
    assert "dew_point:" not in weather.told


@pytest.mark.parametrize(
    "header",
    [
        "time,Outdoor Temp (C),Temp (C),Humidity (%)",
        "time,Temp Out (C),Temp In (C),Humidity in %",
        "Time,Outdoor,Indoor,\nTime,Temperature(℃),Temperature(℃),Humidity(%)",
    ],
)
def test_indoor_humidity_does_not_stand_in_for_the_outdoor(read, header):
    with pytest.raises(InputError, match="no column known to hold relative humidity"):
        read(text_of(header, lambda time, temp, *_: f"{time}Z,{temp},21,45"))


def test_rh_and_dew_point_that_disagree_are_refused_until_one_is_chosen(read):
    text = text_of("time,temp_c,RH,Dew,rain_mm", lambda t, c, rh, _, mm: f"{t}Z,{c},{rh},6,{mm}")
    with pytest.raises(InputError, match=r"'RH' and 'Dew' disagree.*--column dew_point=none"):
        read(text)
    assert_the_weather(read(text, columns={"dew_point": "none"}))


def test_where_a_few_dew_points_are_far_off_the_measured_rh_holds(read):
    def row(time, temp, rh, dew, rain):
        return f"{time}Z,{temp},{rh},{dew - 4 * (time.hour < 6)},{rain}"

    assert_the_weather(read(text_of("time,temp_c,rh,dew,rain_mm", row)))


@pytest.mark.parametrize("year", [1900, 1970, 2000])
@pytest.mark.parametrize("rows", [4, 12])
def test_rows_from_a_clock_that_was_reset_cost_only_themselves(read, year, rows):
    text = text_of("time,temp_c,rh", lambda time, temp, rh, *_: f"{time}Z,{temp},{rh}")
    weather = read(re.sub("2027-06-15", f"{year}-01-01", text, count=rows))
    assert weather["temp_c"] == TEMP[rows:]
    assert f"row 2: left out, as '{year}-01-01" in weather.warnings


def test_a_file_from_a_clock_that_was_reset_does_not_lose_the_others(read):
    text = text_of("time,temp_c,rh", lambda time, temp, rh, *_: f"{time}Z,{temp},{rh}")
    weather = read("\n".join(text.replace("2027", "1900").splitlines()[:5]), text)
    assert weather["temp_c"] == TEMP
    assert "0.csv: left out" in weather.warnings


CASES = {
    "davis_fixed.txt": ({"timezone": "Europe/Madrid"}, "13T23", 1.6),
    "dew_overrides_rh.csv": ({"columns": {"dew_point": "none"}}, "14T01", 0),
    "hourly_rain_5min.csv": ({"timezone": "Europe/Paris"}, "13T23", 5.6),
    "rain_last_hour.csv": (
        {"timezone": "UTC+10", "columns": {"time": "aifstime_local", "rain": "rain_hour"}},
        "13T15",
        6,
    ),
    "ghcnh.psv": ({}, "14T01", 6.1),
    "power_lst_mm_day.csv": ({}, "14T01", 1.8),
    "power_utc_mm_hour.csv": ({}, "14T00", 1.8),
    "era5_land.csv": ({}, "14T01", 6),
    "uscrn.txt": (
        {"timezone": "UTC", "columns": {"date": "2", "time": "3", "temp": "9", "rh": "16"}},
        "14T01",
        0,
    ),
    "dwd.txt": ({}, "14T01", 0),
}


@pytest.mark.parametrize("name", CASES)
def test_outside_files_in_these_layouts_give_their_known_values(read, reference_data, name):
    options, first, rain = CASES[name]
    weather = read(reference_data.parent / "cases" / name, **options)
    record = check(weather.record).record
    assert (weather.first, np.nansum(record.rain_mm)) == (f"2025-06-{first}", pytest.approx(rain))
    means = np.nanmean(record.temp_c), np.nanmean(record.rh_pct)
    assert means == pytest.approx((18.3, 76), abs=0.05)
