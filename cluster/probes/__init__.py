"""Short-lived pods that send real traffic, for `eyewall check` and for staged rollouts."""
