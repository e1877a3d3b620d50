stage = declare_dependency(dependencies: [base])
