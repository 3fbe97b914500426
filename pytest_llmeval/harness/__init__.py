"""All that knows pytest: collection, items, outcomes, xdist and fixtures."""
