"""What people see: the feed, the map site and the alerts."""
