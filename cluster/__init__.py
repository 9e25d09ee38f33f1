"""Reading a live cluster. It gathers facts; `eyewall.config` judges them."""
