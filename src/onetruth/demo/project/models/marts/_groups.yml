groups:
  - name: finance
    owner: {name: finance, email: finance@quillfield.example.com}
  - name: sales
    owner: {name: sales-ops, email: sales-ops@quillfield.example.com}
  - name: research
    owner: {name: research, email: research@quillfield.example.com}
