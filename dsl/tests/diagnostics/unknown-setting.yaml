name: garden
version: 1
config:
  shop_url: string
  token: string
  hook: {type: string, sensitive: true}
  beds: array<u8>
apis:
  shop:
    url: {config: shop_uri}
    auth: {bearer: {config: token}}
    headers: {X-Beds: {config: beds}}
  chat:
    url: {config: hook}
tools:
  water: {description: Water.}
