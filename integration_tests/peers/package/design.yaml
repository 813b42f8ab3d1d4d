name: shop
version: 1.2.0
title: The shop
description: >-
  Tells whether the shop is open, in a description that is longer than the hundred characters
  that the registry allows for one.
websiteUrl: https://github.com/example/shop-mcp
http: {path: /mcp}

config:
  url: {type: string, description: Where the shop is.}
  floor: {type: u8, default: 2}
  # The server would not start if a host left its placeholder here.
  region?: {enum: [north, south]}

apis:
  shop:
    url: {config: url}
    auth: {bearer: {env: SHOP_TOKEN}}

tools:
  health: {description: Tell whether the shop is open., request: GET /health}

resources:
  hours: {uri: 'shop://hours', file: text/hours.md}
