daemon = declare_dependency(dependencies: [base])
