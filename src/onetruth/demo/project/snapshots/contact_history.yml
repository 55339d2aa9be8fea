snapshots:
  - name: contact_history
    description: Every published state of each contact, so that a change of job leaves a trace.
    relation: source('crm', 'contacts')
    config:
      unique_key: contact_id
      strategy: timestamp
      updated_at: updated_at
      meta: {owner: sales-ops, steward: privacy-office, domain: sales, tier: 2}
