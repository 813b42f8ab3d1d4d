# The page's error is the example's.
shows_error the-protocol.json create_ticket title= -- server
