"""What is worked out from signals, whether simulated or measured."""
