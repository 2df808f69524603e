"""Players that are other processes: any program that speaks JSON lines, and UCI chess engines."""
