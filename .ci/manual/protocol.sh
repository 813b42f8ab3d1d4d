# The page's error is the example's.
shows_error errors.json create_ticket title= -- server
