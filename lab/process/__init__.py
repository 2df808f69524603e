"""Language models as players, with a durable record of every call."""
