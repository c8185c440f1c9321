from enum import Enum

Bias = Enum("Bias", "PULL_UP PULL_DOWN")
Direction = Enum("Direction", "INPUT OUTPUT")
Edge = Enum("Edge", "FALLING")
Value = Enum("Value", "INACTIVE ACTIVE")
