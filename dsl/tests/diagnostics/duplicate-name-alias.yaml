name: demo
version: 1
types:
  Count: {type: u8, alias: number}
tools:
  buy:
    description: Buy.
    alias: sell
    input:
      count: {type: Count, alias: [item]}
      item: string
      region: {type: string, header: Region, alias: zone}
      pay: {tag: via, oneOf: {card: {fields: {number: {type: string, alias: via}}}}}
  sell: {description: Sell.}
resources:
  item: {uri: 'shop://{id}', params: {id: {type: u8, alias: key}}, output: text}
