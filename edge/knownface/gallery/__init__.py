"""Who is enrolled, how that is stored, and the operations that change it."""
