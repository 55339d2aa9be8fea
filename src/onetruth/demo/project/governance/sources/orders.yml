# Three systems take orders, and each has its own file format, its own words and its own idea of a refund.
sources:
  - name: erp_us.orders
    description: Orders from the Americas, one file a quarter.
    path: landing/erp_us/*
    mode: append
    key: [order_number]
    owner: finance
    tier: 1
    system_columns: true    # int_orders adds the batches that it does not have yet
    columns: # matched to the file's headers whatever their case, spaces or order
      - {name: order_number, type: varchar}
      - {name: order_date, type: date, date_format: month-first}
      - {name: account, type: varchar}
      - {name: sku, type: varchar}
      - {name: status, type: varchar, description: "Invoiced, Refunded or Cancelled."}
      - {name: currency, type: varchar(3)}
      - {name: amount, type: "decimal(12,2)", description: List price times seats.}
      - {name: discount, type: "decimal(12,2)"}

  - name: erp_eu.orders
    description: Invoices and credit notes from Europe, one file a half-year.
    path: landing/erp_eu/*
    mode: append
    key: [document_number]
    owner: finance
    tier: 1
    read: {encoding: windows-1252}
    system_columns: true
    columns: # the semicolons and the decimal commas are detected
      - {name: document_number, header: Belegnummer, type: varchar}
      - {name: document_date, header: Belegdatum, type: date, date_format: day-first}
      - name: document_type
        header: Belegart
        type: varchar
        description: Rechnung (invoice), Gutschrift (credit note) or Storno (cancelled).
      - {name: account, header: Debitor, type: varchar}
      - {name: article, header: Artikel, type: varchar}
      - {name: currency, header: Währung, type: varchar(3)}
      - {name: amount_with_vat, header: Bruttobetrag, type: "decimal(12,2)", description: Before the discount.}
      - {name: vat, header: Umsatzsteuer, type: "decimal(12,2)"}
      - {name: discount, header: Rabatt, type: "decimal(12,2)"}

  - name: distributor.sales
    description: What our distributor sold in Asia-Pacific, in Australian dollars. Someone types it into a spreadsheet.
    path: landing/distributor/*
    mode: append
    key: [reference]
    owner: finance
    tier: 1
    read: {header_row: 3}
    expect: {min_rows: 20, max_rejected: 0.05} # a shorter or worse delivery blocks the release
    system_columns: true
    columns:
      - {name: reference, type: varchar}
      - {name: sold_on, type: date}
      - {name: account, type: varchar}
      - {name: product, type: varchar}
      - {name: amount, type: "decimal(12,2)", description: Negative for a refund.}
      - {name: commission, type: "decimal(12,2)", description: What the distributor keeps. Negative for a refund.}

  - name: treasury.rates
    description: The exchange rates that the books use, set once a month.
    path: landing/treasury/*
    mode: replace
    key: [month, currency]
    owner: finance
    tier: 1
    columns:
      - {name: month, type: date, description: The first day of the month.}
      - {name: currency, type: varchar(3)}
      - {name: usd_per_unit, type: "decimal(10,6)", description: US dollars for one unit of the currency.}
