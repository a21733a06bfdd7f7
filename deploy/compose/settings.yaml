kafka:
  bootstrap_servers: kafka:19092
# Short steps, so that a trial shows something within a minute.
windows: {step: 5s, sizes: [1m, 15m, 1h], grace: 2s, refresh: 1s}
# The sample feed's invented brands.
topics:
  zentro: [zentro, "@zentrohelp"]
  quillo: [quillo]
  brewhaven: [brewhaven]
  voltique: [voltique]
  nimbra: [nimbra]
  munchly: [munchly]
