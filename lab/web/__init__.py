"""The game surface: an HTTP API over `Lab`, and the page that uses it."""
