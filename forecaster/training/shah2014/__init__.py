"""The method of Shah, De Wolf, Paul and Madden (2014, Phytopathology 104:702), on LightGBM."""
