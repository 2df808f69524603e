"""What the games of stones in a line share."""
