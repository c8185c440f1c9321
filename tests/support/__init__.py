"""What the tests share: real programs, run as users run them."""
