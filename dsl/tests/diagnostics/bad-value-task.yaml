name: shop
version: 1
apis:
  shop: {url: 'https://shop.example.com'}
tools:
  export: {description: Export., task: optional}
  report: {description: Report., task: {ttl: 0s}}
  backup: {description: Back up., request: POST /backups, task: {deferred: true}}
  retain: {description: Retain., task: {ttl: 3651d}}
