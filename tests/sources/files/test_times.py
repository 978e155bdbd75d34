import math
from datetime import datetime, timedelta

import openpyxl
import pytest

from forecaster.errors import InputError


def table(header, *stamps):
    rows = (f"{stamp},{10 + number},80" for number, stamp in enumerate(stamps))
    return "\n".join([f"{header},temp_c,rh_pct", *rows]) + "\n"


def hours(start, count):
    return [datetime.fromisoformat(start) + timedelta(hours=hour) for hour in range(count)]


@pytest.mark.parametrize(
    ("header", "stamps"),
    [
        ("time", ["2027-06-15T23:00Z", "2027-06-16T00:00:00.000Z"]),
        ("time", ["2027-06-15 18:00-05:00", "2027-06-16T05:30+0530"]),
        ("time", ["2027-06-15 18:00 CDT", "2027-06-15 18:00 CST"]),
        ("Timestamp", ["6/15/2027 11:00 PM", "6/16/2027 12:00 AM"]),
        ("Date/Time", ["15.06.2027 23:00", "15.06.2027 24:00"]),
        ("date", ["15 Jun 2027 23:00", "16 Jun 2027"]),
        ("time", ["202706152300", "202706160000"]),
        ("time", ["2027061523.0", "2027061600.0"]),
        ("time", ["20270615T230000Z", "20270616T000000Z"]),
        ("time", ["1813100400", "1813104000000"]),
        ("time", ["46553.95833", "46554"]),
        ("Date,Time", ["2027-06-15,11:00 p.m.", "2027-06-16,0:00"]),
        ("Date,Time", ["2027-06-15 00:00:00,23:00:00", "2027-06-16 00:00:00,00:00:00"]),
        ("Date,Time", ["2027-06-15,11 PM", "2027-06-16,12 AM"]),
        ("date,hour", ["2027-06-15,23", "2027-06-15,24"]),
        ("date,time", ["2027-06-15,2300", "2027-06-15,2400"]),
        ("Year,Month,Day,Hour", ["2027,6,15,2300", "2027,Jun,15,2400"]),
        ("year,month,day,hour,minute", ["2027,6,15,22,53", "2027,6,15,23,53"]),
        ("year,doy,hour,utc_offset", ["2027.0,166.0,17.0,-6.0", "2027,166,18,-6"]),
        ("local time,time (UTC)", ["2027-06-15 18:00,2027-06-15 23:00", "x,2027-06-16 00:00"]),
    ],
)
def test_times_may_be_written_in_many_ways(read, header, stamps):
    weather = read(table(header, *stamps), timezone="UTC")
    assert (weather.first, weather["temp_c"], weather.warnings) == ("2027-06-15T23", [10, 11], "")


def test_a_workbook_with_dates_and_times_in_two_columns_is_read(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Date", "Time", "Temp (°C)", "RH", "Rain (mm)"])
    for moment in hours("2027-06-15T23:00", 30):
        book.active.append([moment.date(), moment.time(), 15, 0.8, 0 if moment.hour else None])
        book.active.cell(book.active.max_row, 4).number_format = "0%"
    book.save(tmp_path / "logger.xlsx")
    weather = read(tmp_path / "logger.xlsx", timezone="UTC")
    assert (weather.first, weather["rh_pct"], weather.warnings) == ("2027-06-15T23", [80] * 30, "")


def test_a_file_with_no_zone_uses_its_sites_or_asks_for_one(read):
    local = table("time", "2027-06-15 18:00")
    assert read(local, site="America/Chicago").first == "2027-06-15T23"
    assert read(local, site="America/Chicago", timezone="UTC-6").first == "2027-06-16T00"
    with pytest.raises(InputError, match=r"no time zone.*--timezone"):
        read(local)


def test_the_zone_that_a_file_states_outranks_any_other(read):
    assert read(table("time_utc", "2027-06-15 18:00"), timezone="CST").first == "2027-06-15T18"


@pytest.mark.parametrize("newest_first", [False, True])
def test_the_hour_that_repeats_in_autumn_is_two_hours(read, newest_first):
    header, *rows = table("time", *(f"2027-11-07 0{h}:00" for h in (0, 1, 1, 2))).splitlines()
    text = "\n".join([header, *(rows[::-1] if newest_first else rows)])
    weather = read(text, site="America/Chicago")
    assert (weather.first, weather["temp_c"]) == ("2027-11-07T05", [10, 11, 12, 13])


def test_the_hour_skipped_in_spring_leaves_no_gap(read):
    weather = read(table("time", "2027-03-14 01:00", "2027-03-14 03:00"), site="America/Chicago")
    assert (weather.first, weather["temp_c"]) == ("2027-03-14T07", [10, 11])


def test_a_logger_that_skips_no_hour_in_spring_keeps_standard_time(read):
    weather = read(table("time", *hours("2027-03-14T01:00", 4)), site="America/Chicago")
    assert (weather.first, weather["temp_c"]) == ("2027-03-14T07", [10, 11, 12, 13])
    assert "standard time" in weather.told


def test_utc_times_are_not_taken_for_the_sites(read):
    rows = [
        f"{moment},{20 + 6 * math.cos((moment.hour - 21) * math.pi / 12):.1f},80"
        for moment in hours("2027-06-01T00:00", 240)
    ]
    text = "\n".join(["time,temp_c,rh", *rows])
    with pytest.raises(InputError, match=r"not warmest in the afternoon.*--timezone UTC"):
        read(text, site="America/Chicago")
    assert read(text, timezone="UTC").warnings == ""
    # A front can move the warmest hour of a single week.
    week = "\n".join(["time,temp_c,rh", *rows[:168]])
    assert "not warmest in the afternoon" in read(week, site="America/Chicago").warnings


@pytest.mark.parametrize("typed", ["0123456789", "0123456789-: "])
def test_a_time_in_full_width_digits_keeps_its_row(read, typed):
    wide = {ord(mark): 0x3000 if mark == " " else ord(mark) + 0xFEE0 for mark in typed}
    stamps = ["2027-06-15 12:00:00", "2027-06-15 13:00:00".translate(wide), "2027-06-15 14:00:00"]
    weather = read(table("time", *stamps), timezone="UTC")
    assert (weather["temp_c"], weather.warnings) == ([10, 11, 12], "")


@pytest.mark.parametrize(
    "stamps",
    [
        ["03/04/2027 23:00", "04/04/2027 00:00"],
        ["04/03/2027 23:00", "04/04/2027 00:00"],
        ["27.04.03 23:00", "27.04.04 00:00"],
    ],
)
def test_the_order_of_a_date_is_the_one_in_which_days_follow_each_other(read, stamps):
    assert read(table("time", *stamps), timezone="UTC").first == "2027-04-03T23"


def test_a_date_that_nothing_settles_asks_for_its_order(read):
    text = table("time", "03/04/2027 10:00", "03/04/2027 11:00")
    with pytest.raises(InputError, match=r"row 2.*3 April 2027.*4 March 2027.*--date-order"):
        read(text, timezone="UTC")
    assert read(text, timezone="UTC", date_order="MDY").first == "2027-03-04T10"


@pytest.mark.parametrize("year", ["2072", "1927", "2026", "0227", "20277"])
@pytest.mark.parametrize("row", [0, 5, 11])
def test_a_mistyped_year_loses_only_its_row(read, year, row):
    stamps = [str(moment) for moment in hours("2027-06-15T01:00", 12)]
    stamps[row] = stamps[row].replace("2027", year)
    weather = read(table("time", *stamps), timezone="UTC")
    assert weather.record.days == 1
    assert f"row {row + 2}: left out" in weather.warnings


def test_more_than_a_century_is_refused(read):
    stamps = hours("1910-06-15T01:00", 5) + hours("2027-06-15T01:00", 5)
    with pytest.raises(InputError, match="1910-06-15 to 2027-06-15, more than the limit of 100"):
        read(table("time", *stamps), timezone="UTC")


def test_files_that_span_more_than_a_century_only_together_are_refused(read):
    early, main, late = (
        table("time", *hours(f"{year}-06-15T01:00", count))
        for year, count in ((1920, 5), (1975, 12), (2027, 5))
    )
    with pytest.raises(InputError, match="1920-06-15 to 2027-06-15, more than the limit of 100"):
        read(early, main, late, timezone="UTC")


def test_a_compact_time_that_lost_its_digits_is_not_a_unix_time(read):
    with pytest.raises(InputError, match="is not a date and time"):
        read(table("time", "2.0270615E+09", "2.0270616E+09"), timezone="UTC")


def test_daily_weather_is_refused(read):
    with pytest.raises(InputError, match="one reading a day"):
        read(table("date", "2027-06-15", "2027-06-16", "2027-06-17"), timezone="UTC")


def test_a_twelve_hour_clock_without_am_and_pm_is_refused(read):
    stamps = [f"{moment:%Y-%m-%d %I:%M}" for moment in hours("2027-06-15T00:00", 24)]
    with pytest.raises(InputError, match="AM and PM"):
        read(table("time", *stamps), timezone="UTC")


@pytest.mark.parametrize(
    ("header", "first"),
    [
        ("time (UTC - 06:00)", "18"),
        ("time (UTC\u221206:00)", "18"),
        ("time (UTC+5.5)", "07"),
        ("Date-Time (EST/EDT)", "16"),
        ("Date/Time (LST)", "18"),
        ("Local Standard Time", "18"),
        ("All times are UTC\ntime", "12"),
        ("Time zone: CST\ntime", "18"),
        ("06/01/2027 through 06/30/2027 in LST\ntime", "18"),
        ("Downloaded 3 July 09:15 UTC\ntime", "17"),
        ("Times are local (UTC-6 in winter)\ntime", "17"),
    ],
)
def test_a_clock_stated_in_a_name_or_a_title_outranks_the_sites(read, header, first):
    weather = read(table(header, *hours("2027-06-15T12:00", 2)), site="America/Chicago")
    assert weather.first == f"2027-06-15T{first}"


def test_a_column_may_name_the_zone(read):
    text = table("time,timezone", "2027-06-15 12:00,Europe/Berlin")
    assert read(text, site="America/Chicago").first == "2027-06-15T10"


def test_daylight_saving_that_the_file_cannot_show_is_said_to_be_assumed(read):
    summer = table("time", *hours("2027-06-15T12:00", 3))
    assert "--timezone UTC-06:00" in read(summer, site="America/Chicago").warnings
    stated = read(summer, timezone="America/Chicago")
    assert "UTC-06:00" in stated.told
    assert not stated.warnings
    for stamps in (
        ["2027-01-15 12:00", "2027-01-15 13:00"],
        ["2027-03-14 01:00", "2027-03-14 03:00"],
        ["2027-11-07 00:00", "2027-11-07 01:00", "2027-11-07 01:00"],
    ):
        assert not read(table("time", *stamps), site="America/Chicago").warnings


def test_a_utc_file_given_its_stations_zone_gets_a_warning(read):
    rows = (
        f"{time},{20 + 6 * math.cos((time.hour - 21) * math.pi / 12):.1f},80"
        for time in hours("2027-06-15T00:00", 240)
    )
    text = "\n".join(["time,temp_c,rh_pct", *rows])
    assert "not warmest in the afternoon" in read(text, timezone="America/Chicago").warnings
    assert not read(text, timezone="UTC").warnings


def test_a_span_of_time_is_its_end_and_not_an_offset(read):
    spans = ["20:00-21:00", "21:00-22:00", "22:00-23:00", "23:00-00:00"]
    weather = read(table("date,time", *(f"2027-06-15,{s}" for s in spans)), timezone="UTC")
    assert (weather.first, weather["temp_c"]) == ("2027-06-15T21", [10, 11, 12, 13])


def test_a_date_may_stand_on_only_the_first_row_of_its_day(read):
    stamps = ["2027-06-15,22:00", ",23:00", "2027-06-16,00:00", ",01:00", ",02:00"]
    weather = read(table("date,time", *stamps), timezone="UTC")
    assert (weather.first, weather["temp_c"]) == ("2027-06-15T22", [10, 11, 12, 13, 14])


def test_min_beside_max_is_not_the_minute(read):
    assert read(table("date,hour,min,max", "2027-06-15,12,9,11"), timezone="UTC").first[-2:] == "12"


@pytest.mark.parametrize("name", ["Date Time GMT 04:00", "Date.Time..GMT.04.00"])
def test_an_offset_that_lost_its_sign_is_not_taken_for_utc(read, name):
    text, columns = table(name, "2027-06-15 12:00", "2027-06-15 13:00"), {"time": name}
    with pytest.raises(InputError, match="no time zone"):
        read(text, columns=columns)
    assert read(text, columns=columns, timezone="UTC-4").first == "2027-06-15T16"
