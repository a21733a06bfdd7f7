"""One page for live data and for reports. It knows only the records that the service publishes."""
