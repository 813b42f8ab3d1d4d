name: shop-bridge
version: 1.0.0
http: {path: /mcp}
client: true
include: requests.yaml

types:
  Customer: {fields: {name: string}}

tools:
  who_ordered:
    description: Combines two endpoints.
    input: {id: string}
    output: Customer
    call: |
      let shop = ctx.api("shop")?;
      let order: Order = shop.get("/orders/{id}").path("id", &id).json().await?;
      shop.get("/customers/{id}").path("id", order.customer).json().await?
  upgrade:
    description: Fails from Rust, with an error that has a link.
    call: Err(Failure::Unpaid)?
  balance:
    description: Is a method.
    output: text

resources:
  invoice:
    uri: shop://invoices/{id}
    params: {id: u64}
    output: text
    list: true
    request: {route: 'GET /invoices/{id}', api: billing}
