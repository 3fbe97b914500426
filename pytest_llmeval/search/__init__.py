"""Search engines that supply evidence."""
